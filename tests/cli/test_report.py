"""`--report`, as a browser shows it."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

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
    assert not faults
    assert [url.rsplit("/", 1)[-1] for url in requests] == ["report.html"]
    assert not {"NaN", "undefined", "null"} & set(page.inner_text("body").split())
    page.close()


def pixels(canvas):
    values = canvas.evaluate(
        """(c) => [c.height, c.width,
                   c.getContext("2d").getImageData(0, 0, c.width, c.height).data.join()]"""
    )
    return np.array(values[2].split(","), int).reshape(values[0], values[1], 4)


def test_groups_are_shown_sorted_and_scored(report, planes):
    points, truth = planes
    order = np.random.default_rng(0).permutation(60)
    np.save("points.npy", points[order])
    np.savetxt("truth.txt", truth[order], "%d")

    page = report("cluster", "points.npy", "-k", 3, "--space", "angular", "--truth", "truth.txt")

    assert page.inner_text("h1") == "3 groups in 60 points"
    inked = pixels(page.locator("#affinity canvas"))[..., 0] < 255
    assert inked.any(axis=1).all()
    assert not inked[truth[:, None] != truth].any()
    assert "k = 3" in page.text_content("#spectrum svg")
    assert page.locator("#embedding canvas").is_visible()
    assert page.locator("#confusion .match").all_inner_texts() == ["20"] * 3
    assert "read" in page.inner_text("#stages")
    assert page.inner_text("#trust h2") == "No warnings"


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
    assert report("cluster", "points.npy", "-k", k).locator("#groups tbody tr").count() == k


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
