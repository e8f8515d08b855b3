// Things that change from frame to frame: tracks, and a video's background.

const TRAIL_FRAMES = 10;

function tracksCard() {
  if (!data.tracks) return null;
  const { frames, rows } = data.tracks;
  const { canvas, pen, place } = plane(rows, "The tracks", 1600, 16, false);
  const at = (row, f) =>
    (row[2 * f] === null || row[2 * f + 1] === null ? null : place(row[2 * f], row[2 * f + 1]));
  const slider = frameSlider(frames, (frame) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    rows.forEach((row, i) => {
      if (!at(row, frame)) return;
      const fill = colour(data.sample_labels[i]);
      Object.assign(pen, { strokeStyle: fill, lineWidth: 2.5, globalAlpha: 0.4 });
      pen.beginPath();
      for (let f = frame; f >= Math.max(0, frame - TRAIL_FRAMES) && at(row, f); f--) {
        pen.lineTo(...at(row, f));
      }
      pen.stroke();
      pen.globalAlpha = 1;
      dot(pen, at(row, frame), 6, fill);
    });
  });
  canvas.style.maxWidth = `${Math.min(900, (560 * canvas.width) / canvas.height)}px`;
  const legend = element("div", { className: "legend" }, data.groups.map((g) => groupName(g.label)));
  return card("tracks", "Tracks",
    (rows.length < data.count ? `${whole(rows.length)} of the tracks. ` : "") +
    "Each point has its group's colour, and trails its last positions.",
    [canvas, slider, legend], "wide");
}

function framesCard() {
  const views = element("div", { className: "views" });
  const titles = { background: "Background", foreground: "What moves", mask: "Mask" };
  const slider = frameSlider(data.frames.map((frame) => frame.index), (position) => {
    views.replaceChildren(...Object.entries(titles).map(([part, title]) => element("figure", {},
      picture(data.frames[position][part], title), element("figcaption", {}, title))));
  });
  return card("frames", "Frames", `${counted(data.frames.length, "frame")} from across the video, ` +
    "reduced in size.", [views, slider], "wide");
}

function sharesCard() {
  const plot = chart(data.shares.map(([frame, share]) => [frame + 1, share]),
    { xTitle: "frame", yText: (share) => `${brief(100 * share)}%`, width: 900, height: 220 });
  return card("shares", "Foreground over time", "The share of each frame that moves. A sudden " +
    "peak may be a change of light or a jolt of the camera.", plot, "wide");
}

function videoDoubts() {
  const [frame, share] = data.shares.reduce((best, pair) => (pair[1] > best[1] ? pair : best));
  if (share <= 0.5) return [];
  return [`${percent(share)} of frame ${whole(frame + 1)} is foreground. The method needs a fixed ` +
    "camera, and a background that is mostly in view."];
}
