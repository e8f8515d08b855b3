// A fixed camera's video, taken apart.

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
