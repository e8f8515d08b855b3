// Tracks, frame by frame.

const TRAIL_FRAMES = 10;

function tracksCard() {
  if (!data.tracks) return null;
  const { frames, rows, labels } = data.tracks;
  const { canvas, pen, place } = plane(rows, "The tracks", 1600, 16);
  const at = (row, f) =>
    (row[2 * f] === null || row[2 * f + 1] === null ? null : place(row[2 * f], row[2 * f + 1]));
  const slider = frameSlider(frames, (frame) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    rows.forEach((row, i) => {
      if (!at(row, frame)) return;
      const fill = css(colour(labels[i]));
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
  const legend = element("div", { className: "legend" }, view.level.groups.map((g) => groupName(g.label)));
  return card("tracks", "Tracks",
    (rows.length < data.count ? `${whole(rows.length)} of the tracks. ` : "") +
    "Each point has its group's colour, and trails its last positions.",
    [canvas, slider, legend], "wide");
}
