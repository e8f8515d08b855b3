// The objects that move in a video.

const masksHeadline = () =>
  `${counted(run.settings.objects, "moving object")} in ${counted(run.frames, "frame")}`;

function overlaysCard() {
  const view = element("div", { className: "views" });
  view.style.maxWidth = "800px";
  const slider = frameSlider(data.overlays.map((overlay) => overlay.index), (position) =>
    view.replaceChildren(element("figure", {}, picture(data.overlays[position].picture, "Masks"))));
  return card("overlays", "Masks", `${counted(data.overlays.length, "frame")} from across the ` +
    "video, with each object tinted and numbered.", [view, slider], "wide");
}

function objectsCard() {
  const rows = data.objects.map(([number, first, last, share]) =>
    [whole(number), `${whole(first + 1)} to ${whole(last + 1)}`, percent(share)]);
  return rows.length > 0 &&
    card("objects", "Objects", "", table(["Number", "Frames", "Largest share of a frame"], rows));
}

const masksCards = () => [overlaysCard(), sharesCard(), objectsCard()];
