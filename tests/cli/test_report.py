"""`--report`, as a browser shows it."""

import base64
import json
import shutil
from pathlib import Path

import cv2
import masks
import moving_scenes
import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from scipy import sparse

MARKUP = '</script><img src=x onerror="document.title=1">&amp;<!--'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path,
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )


@pytest.fixture
def report(lnrsi, browser):
    """Runs a command and opens its report, which must load nothing else and raise no error."""
    page = browser.new_page(offline=True)
    faults, requests = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def run(*arguments):
        lnrsi(*arguments, "--report", "report.html")
        page.goto(Path("report.html").resolve().as_uri())
        return page

    yield run
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert not faults
    assert {url.rsplit("/", 1)[-1] for url in requests} == {"report.html"}
    assert not {"NaN", "undefined", "null"} & set(page.inner_text("body").split())
    page.close()


def pixels(canvas):
    png = base64.b64decode(canvas.evaluate("(canvas) => canvas.toDataURL()").split(",")[1])
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(image, cv2.COLOR_BGRA2RGBA)


def families():
    """Two families of three clouds of 40 points. Each cloud is high in a column of its own."""
    clouds = np.repeat(np.arange(6), 40)
    points = np.random.default_rng(0).normal(size=(240, 7))
    return points + np.column_stack([12 * np.eye(6)[clouds], 30 * (clouds // 3)]), clouds


def colours(canvas):
    """The places in the palette of the colours that a canvas shows."""
    painted = pixels(canvas).reshape(-1, 4).view(np.uint32)
    palette = np.array([[*rgb, 255] for rgb in canvas.evaluate("() => PALETTE")], np.uint8)
    return {n for n, rgba in enumerate(palette.view(np.uint32)) if (painted == rgba).sum() > 100}


def choose(page, words):
    page.locator("#controls").get_by_label(words, exact=True).check()


def test_masks_are_shown_over_their_frames(report):
    frames, _ = moving_scenes.crossing([(-2.5, 1)], frames=6, size=(160, 120))
    page = report("motion", masks.save_frames(frames, Path("frames")))
    assert page.inner_text("h1") == "1 moving object in 6 frames"
    assert "1 to 6" in page.inner_text("#objects")
    page.get_by_label("Frame").fill("5")
    assert page.inner_text("#overlays output") == "frame 6"


def test_groups_are_shown_sorted_and_scored(report, planes):
    points, truth = planes
    order = np.random.default_rng(0).permutation(60)
    np.save("points.npy", points[order])
    np.savetxt("truth.txt", truth[order], "%d")

    page = report("cluster", "points.npy", "-k", 3, "--space", "angular", "--truth", "truth.txt")

    assert page.inner_text("h1") == "3 groups in 60 points"
    ink = 255 - pixels(page.locator("#affinity canvas"))[..., 0]
    assert ink.any(axis=1).all()
    assert ink[truth[:, None] != truth].sum() < 0.05 * ink.sum()
    assert "k = 3" in page.text_content("#spectrum svg")
    assert page.locator("#confusion .match").all_inner_texts() == ["20"] * 3
    assert "read" in page.inner_text("#stages")
    assert page.inner_text("#trust h2") == "No warnings"


def test_the_level_changes_the_map_the_groups_and_their_profiles(report):
    points, clouds = families()
    np.savetxt("points.csv", points, delimiter=",", header="a,b,c,d,e,f,family", comments="")
    np.savetxt("truth.txt", clouds // 3, "%d")

    page = report("cluster", "points.csv", "-k", 6, "--truth", "truth.txt")

    strongest = page.locator("#groups article > .traits > :first-child")
    assert sorted(strongest.all_inner_texts()) == list("abcdef")
    six = colours(page.locator("#map canvas"))
    assert len(six) == 6
    choose(page, "2")
    assert strongest.all_inner_texts() == ["family"] * 2
    assert page.locator("#tree .chosen > div > div").count() == 2
    assert page.locator("#confusion .match").all_inner_texts() == ["120"] * 2
    assert "joins the result's groups 0, 1, 2" in page.inner_text("#groups")
    two = colours(page.locator("#map canvas"))
    assert len(two) == 2 and two < six
    choose(page, "6 (result)")
    choose(page, "truth")
    assert len(colours(page.locator("#map canvas"))) == 2
    choose(page, "confidence")
    assert len(colours(page.locator("#map canvas"))) == 1


def test_positions_follow_the_graph_whatever_the_labels(report):
    points = np.random.default_rng(0).normal(size=(150, 2))
    np.save("graph.npy", np.exp(-((points[:, None] - points) ** 2).sum(2)))
    maps = [
        report("cluster", "graph.npy", "--precomputed", "-k", k).evaluate("data.map")
        for k in (2, 5)
    ]
    assert maps[0].pop("marks") != maps[1].pop("marks")
    assert maps[0] == maps[1]


def test_the_page_says_what_the_summary_and_the_table_say(report):
    np.save("points.npy", np.random.default_rng(0).normal(5, size=(300, 4)))

    page = report("cluster", "points.npy", "-k", 3, "--json", "run.json", "--table", "points.csv")

    run = json.loads(Path("run.json").read_text())
    warnings = page.locator("#trust > ul li").all_inner_texts()
    assert len(warnings) == len(run["warnings"]) > 0
    assert all(said[1:] in shown for said, shown in zip(run["warnings"], warnings, strict=True))
    assert page.inner_text("#agreement h2") == f"Agreement {run['agreement']:.2f}"
    assert page.locator("#candidates tbody tr").count() == len(run["candidates"])
    heaviest = max(candidate["weight"] for candidate in run["candidates"])
    assert f"{heaviest:.1%}" in page.locator("#candidates tbody tr").first.inner_text()
    assert not page.locator("#candidates tbody tr").last.is_visible()
    table = np.genfromtxt("points.csv", delimiter=",", names=True)
    row = int(page.locator("#groups .doubtful .chips span").first.inner_text().split()[1]) - 1
    own = table["label"] == table["label"][row]
    assert table["confidence"][row] == table["confidence"][own].min()


def test_the_pointer_names_a_point_and_picks_its_group(report):
    points, clouds = families()
    lines = [f"p{row}," + ",".join(map(str, point)) for row, point in enumerate(points)]
    Path("points.csv").write_text("\n".join(["name,a,b,c,d,e,f,g", *lines]))
    page = report("cluster", "points.csv", "-k", 6)
    canvas = page.locator("#map canvas")
    image = pixels(canvas)
    spots = np.argwhere((image == [0xE0, 0x7B, 0x1A, 255]).all(2))
    y, x = spots[len(spots) // 2] * canvas.bounding_box()["width"] / image.shape[1]

    canvas.click(position={"x": x, "y": y})

    name, group, confidence = page.get_by_role("tooltip").inner_text().splitlines()
    assert (clouds[int(name[1:])], group, confidence) == (1, "Group 1", "confidence 1.00")
    assert page.inner_text("#groups .chosen button") == "Group 1"
    assert colours(canvas) == {1}


def test_sparse_text_shows_its_top_words(report):
    topics = np.repeat(np.arange(3), 40)
    counts = np.random.default_rng(0).poisson(0.02 + (np.arange(200) // 10 == topics[:, None]))
    sparse.save_npz("counts.npz", sparse.csr_matrix(counts))
    Path("words.txt").write_text("".join(f"<b>{j // 10}.{j}\n" for j in range(200)))

    page = report("cluster", "counts.npz", "-k", 3, "--feature-names", "words.txt")

    for topic in range(3):
        entry = page.locator("#groups article", has_text=f"Group {topic}")
        words = entry.locator(".high .chips span").all_inner_texts()
        assert len(words) >= 5 and all(word.startswith(f"<b>{topic}.") for word in words)


@pytest.mark.parametrize("names", [("7", "2000000000"), ("<i>cats", "__proto__")])
def test_known_labels_keep_their_names_and_unlabelled_points_are_not_scored(report, names):
    points, clouds = families()
    np.save("points.npy", points)
    known = [names[cloud // 3] if row % 4 == 0 else "" for row, cloud in enumerate(clouds)]
    Path("some.csv").write_text("x,kind\n" + "".join(f"0,{name}\n" for name in known))

    page = report("cluster", "points.npy", "--known", "some.csv:kind", "--truth", "some.csv:kind")

    shown = page.locator("#groups h3 button").all_inner_texts()
    assert [name.removeprefix("Group ") for name in shown] == list(names)
    assert sorted(page.locator("#confusion td").all_inner_texts()) == ["", "", "30", "30"]


def test_pixels_are_a_picture_that_follows_the_level(report):
    cube = families()[0].reshape(24, 10, 7).repeat(3, axis=0).repeat(2, axis=1)
    cube += np.random.default_rng(1).normal(size=cube.shape)
    cube[:3, :5] = np.nan
    np.save("cube.npy", cube)

    page = report("cluster", "cube.npy", "--pixels", "-k", 6, "--tree", "tree.csv")

    counts, *levels = np.loadtxt("tree.csv", int, delimiter=",")
    assert len(counts) > 1
    for count, labels in zip(counts, np.transpose(levels), strict=True):
        choose(page, "6 (result)" if count == 6 else str(count))
        image = pixels(page.locator("#pixels canvas"))
        np.testing.assert_array_equal(image[..., 3] == 0, np.isnan(cube[..., 0]))
        pairs = np.column_stack([labels, image.reshape(-1, 4)])
        assert len(np.unique(pairs, axis=0)) == len(np.unique(pairs[:, 1:], axis=0)) == count + 1
    assert "Rejected" not in page.inner_text("#groups")


def test_images_appear_as_their_own_thumbnails(report):
    images = np.random.default_rng(0).uniform(0, 0.2, (40, 6, 8))
    images[:20, :, :4] += 1
    images[20:, :, 4:] += 1
    np.save("images.npy", images)

    thumbnail = report("cluster", "images.npy", "-k", 2).locator("#groups canvas").first

    image = images[int(thumbnail.get_attribute("title").removeprefix("row ")) - 1]
    expected = 255 * (image - image.min()) / np.ptp(image)
    np.testing.assert_allclose(pixels(thumbnail)[..., 0], expected, atol=1)


def test_names_stay_text(report, planes):
    points, truth = planes
    name = "<img src=x onerror=alert(1)>.npy"
    np.save(name, points)
    quoted = MARKUP.replace('"', '""')
    Path("truth.csv").write_text("kind\n" + "".join(f'"{quoted}{label}"\n' for label in truth))

    page = report("cluster", name, "-k", 3, "--truth", "truth.csv:kind")

    assert name in page.inner_text("header")
    assert page.locator("#confusion th").all_text_contents()[1] == f"{MARKUP}0"
    assert page.locator("img").count() == 0


def test_a_graph_with_too_many_pieces_is_a_reason_for_care(report):
    np.save("graph.npy", np.kron(np.eye(3), np.ones((4, 4))))
    page = report("cluster", "graph.npy", "--precomputed", "-k", 2)
    assert page.inner_text("#trust h2") == "Reasons for care"


@pytest.mark.parametrize("k", [1, 60])
def test_the_fewest_and_the_most_groups_are_shown(report, planes, k):
    np.save("points.npy", np.abs(planes[0]) + np.arange(60)[:, None] * np.eye(6)[0])
    page = report("cluster", "points.npy", "-k", k)
    if k > 1:
        page.get_by_text("Show all 60 groups").click()
    assert page.locator("#groups article").count() == k


def test_the_slider_moves_the_tracks(report):
    start = np.random.default_rng(0).uniform(0, 100, (60, 1, 2))
    velocity = np.repeat([[[3, 0]], [[0, -3]]], 30, axis=0)
    tracks = start + velocity * np.arange(8)[:, None] ** [1, 1.5]
    tracks[0, :2] = np.nan
    np.save("tracks.npy", tracks)

    page = report("motion", "tracks.npy", "-k", 2)

    assert page.inner_text("h1") == "2 motions in 60 tracks"
    drawn = set()
    for frame in (0, 7):
        page.get_by_label("Frame").fill(str(frame))
        assert page.inner_text("#tracks output") == f"frame {frame + 1}"
        drawn.add(page.locator("#tracks canvas").evaluate("(canvas) => canvas.toDataURL()"))
    assert len(drawn) == 2


def test_a_video_shows_its_masks(report):
    Path("frames").mkdir()
    for index in range(10):
        frame = np.full((48, 120), 60, np.uint8)
        frame[16:28, 12 * index : 12 * index + 12] = 230
        cv2.imwrite(f"frames/{index}.png", frame)

    page = report("background", "frames", "-o", "out")

    assert page.inner_text("h1") == "Background of 10 frames"
    page.get_by_label("Frame").fill("3")
    written = cv2.imread(str(sorted(Path("out/masks").iterdir())[3]), cv2.IMREAD_GRAYSCALE)
    assert written.any()
    np.testing.assert_array_equal(pixels(page.locator("canvas[title=Mask]"))[..., 0], written)
