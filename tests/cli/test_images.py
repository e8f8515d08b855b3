"""Image files, against the values that Pillow and tifffile find."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

RGB = np.random.default_rng(0).integers(0, 256, (18, 35, 3), np.uint8)
GREY = RGB[..., 0]
DEEP = np.random.default_rng(1).integers(0, 65536, (18, 35, 5), np.uint16)


@pytest.mark.parametrize(
    ("mode", "extensions"),
    [
        ("1", "png bmp tif pbm"),
        ("L", "png bmp tif pgm jpg jp2"),
        ("P", "png bmp tif"),
        ("RGB", "png bmp tif ppm jpg jp2 webp"),
        ("RGBA", "png bmp tif webp"),
        ("LA", "png tif"),
        ("CMYK", "jpg tif"),
        ("I;16", "png tif pgm"),
        ("I", "tif"),
        ("F", "tif"),
    ],
)
def test_each_mode_gives_pillows_values_and_is_refused_when_cut(lnrsi, mode, extensions):
    is_deep = mode[0] in "IF"
    image = Image.fromarray(DEEP[..., 0] if is_deep else RGB).convert(mode)
    for name in (f"a.{extension}" for extension in extensions.split()):
        image.save(name)
        seen = Image.open(name)
        expected = seen if is_deep else seen.convert("L" if mode[0] in "1L" else "RGB")
        assert_allclose(lnrsi.array(name)[0], expected, atol=int(mode == "CMYK"), err_msg=name)
        whole = Path(name).read_bytes()
        Path(name).write_bytes(whole[: len(whole) * 3 // 4])
        assert "cut short" in lnrsi.refusal("convert", name)


PLANAR = {"planarconfig": "separate"}
TIFFS = {
    "planar rgb": (DEEP[..., :3], {"photometric": "rgb", **PLANAR}),
    "four bands": (DEEP[..., :4], {"photometric": "rgb", "extrasamples": ["unspecified"]}),
    "tiled bands": (DEEP, {"photometric": "minisblack", "tile": (16, 16), **PLANAR}),
    "strips": (DEEP, {"planarconfig": "contig", "rowsperstrip": 7, "compression": "zlib"}),
    "big-endian": (DEEP[..., 0], {"byteorder": ">", "bigtiff": True}),
    "uint32": (DEEP[..., 0] * np.uint32(65537), {}),
    **{kind: ((GREY / 2 - 60).astype(kind), {}) for kind in ("i1", "i2", "i8", "f2", "f8")},
}


@pytest.mark.parametrize("form", TIFFS)
def test_tiff_layouts(lnrsi, form):
    values, options = TIFFS[form]
    is_planar = options.get("planarconfig") == "separate"
    tifffile.imwrite("a.tif", np.moveaxis(values, 2, 0) if is_planar else values, **options)
    assert_array_equal(lnrsi.array("a.tif").ravel(), values.ravel())


def test_a_folder_is_on_one_scale(lnrsi):
    Path("set").mkdir()
    deep = GREY * np.uint16(257)
    Image.fromarray(GREY).save("set/0.png")
    Image.fromarray(deep).save("set/1.png")
    Image.fromarray(GREY).convert("RGB").save("set/2.bmp")
    tifffile.imwrite("set/3.tif", ~deep, photometric="miniswhite")
    tifffile.imwrite("set/4.tif", GREY / np.float32(255))
    assert_allclose(lnrsi.array("set"), [deep] * 5, rtol=1e-6)
    Image.fromarray(RGB).save("colour.png")
    mixed = lnrsi.array("set/0.png", "colour.png", "set/1.png")
    assert_array_equal(mixed, [np.dstack([deep] * 3), RGB * np.uint16(257), np.dstack([deep] * 3)])
    tifffile.imwrite("set/5.tif", GREY - np.float32(9))
    assert "'5.tif' holds signed or floating-point" in lnrsi.refusal("convert", "set")


def save_bmp_32(name, pixels, masks=()):
    header = struct.pack("<I2i2H6I", 40, 35, 18, 1, 32, len(masks), pixels.size, 0, 0, 0, 0)
    header += struct.pack(f"<{len(masks)}I", *masks)
    start = b"BM" + struct.pack("<3I", 14 + len(header) + pixels.size, 0, 14 + len(header))
    Path(name).write_bytes(start + header + pixels[::-1].tobytes())


def test_a_bmp_of_32_bits_with_bit_fields_or_padding(lnrsi):
    save_bmp_32(
        "fields.bmp", np.dstack([0 * GREY, RGB[..., ::-1]]), (255 << 24, 255 << 16, 255 << 8)
    )
    save_bmp_32("padded.bmp", np.dstack([RGB[..., ::-1], GREY]))
    for name in ("fields.bmp", "padded.bmp"):
        assert_array_equal(Image.open(name), RGB)
        assert_array_equal(lnrsi.array(name)[0], RGB)


@pytest.mark.parametrize("extension", ["png", "webp", "jpg", "tif"])
def test_every_orientation_is_upright(lnrsi, extension):
    names = [f"{orientation}.{extension}" for orientation in range(1, 9)]
    for orientation, name in enumerate(names, 1):
        exif = Image.Exif()
        exif[274] = orientation
        Image.fromarray(RGB).save(name, exif=exif, lossless=True)
    for half in (names[:4], names[4:]):
        assert_array_equal(
            lnrsi.array(*half), [ImageOps.exif_transpose(Image.open(n)) for n in half]
        )


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.webp"])
def test_each_page_is_a_point(lnrsi, name):
    pages = [RGB // 2 + i for i in range(10)]
    first, *rest = map(Image.fromarray, pages)
    first.save(name, save_all=True, append_images=rest, lossless=True)
    assert_array_equal(lnrsi.array(name), pages)
    assert lnrsi.summary("background", name, "-o", "out")["frames"] == 10


@pytest.mark.parametrize("options", [{"truncate": True}, {"volumetric": True, "tile": (1, 16, 16)}])
def test_a_stack_within_one_page_is_refused(lnrsi, options):
    tifffile.imwrite("a.tif", np.stack([GREY] * 5), **options)
    assert "only the first of its images" in lnrsi.refusal("convert", "a.tif")


def test_a_thumbnail_is_not_a_page(lnrsi):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(GREY)
        file.write(GREY[::2, ::2], subfiletype=1)
    assert_array_equal(lnrsi.array("a.tif"), [GREY])


def test_transparency_is_blank_paper(lnrsi):
    for ink, paper in ((0, 255), (255, 0)):
        Image.fromarray(np.dstack([np.full_like(GREY, ink), GREY])).save("a.png")
        assert_allclose(lnrsi.array("a.png")[0], paper + (ink - paper) * (GREY / 255))


def test_colour_counts(lnrsi):
    Path("set").mkdir()
    noise = np.random.default_rng(0).uniform(0, 20, (40, 12, 12, 3))
    for i, image in enumerate(noise):
        Image.fromarray((image + ((196, 0, 0), (0, 100, 0))[i % 2]).astype("u1")).save(
            f"set/{i}.png"
        )
    groups = np.arange(40) % 2
    assert_array_equal(lnrsi.labels("cluster", "set", "-k", 2, "--report", "a.html"), groups)
    assert_allclose(lnrsi.array("set", "--grey")[0], Image.open("set/0.png").convert("F"), 1e-5)
    strokes = ("cluster", "set", "-k", 2, "--features", "strokes")
    assert len(lnrsi.labels(*strokes)) == 40
    fitted = lnrsi.labels("cluster", "set", "-k", 2, "--grey", "--save-model", "grey.npz")
    assert len(lnrsi.labels("predict", "grey.npz", "set")) == len(fitted)


@pytest.mark.parametrize(
    "names",
    [
        "a2 A10 a011 b sub/1",
        "t_0.0 t_0.04 t_0.08 t_0.1 t_0.12 t_0.2 t_1 t_10.5",
        "t=-0.5 t=-0.25 t=0 t=5e-05 t=0.001",
        "s3.1 s3.2 s3.9 s3.10 s3.11 s4.1",
        "2024.1.9 2024.1.15 2024.2.1 2024.10.1",
        "a-2 a-10 b.9 b.10",
    ],
)
def test_a_folder_is_read_in_natural_order(lnrsi, names):
    Path("set/sub").mkdir(parents=True)
    for i, name in enumerate(names.split()):
        Image.new("L", (2, 2), i).save(f"set/{name}.PNG")
    assert lnrsi.array("set")[:, 0, 0].tolist() == list(range(len(names.split())))


def test_strays_are_named_and_sizes_must_agree(lnrsi):
    Path("set").mkdir()
    Image.fromarray(GREY).save("set/a.png")
    Path("set/notes.txt").write_text("stray")
    Path("set/._a.png").write_text("hidden")
    assert lnrsi.notes("set").endswith(": 'notes.txt'")
    Image.fromarray(GREY.T).save("set/b.png")
    assert "'b.png' is 35x18" in lnrsi.refusal("convert", "set")
