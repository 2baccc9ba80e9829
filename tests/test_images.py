import numpy as np
import pytest
from PIL import Image

from ddr.errors import UserError
from ddr.images import frame_count, image_size, read_image


def upright():
    pixels = np.full((40, 64), 255, np.uint8)
    pixels[8:16, 8:32] = 0
    return Image.fromarray(pixels)


def assert_upright(path):
    pixels = read_image(path)
    grey = pixels if pixels.ndim == 2 else pixels.min(axis=2)
    assert pixels.dtype == np.uint8
    assert np.array_equal(grey < 128, np.array(upright()) < 128)
    assert image_size(path) == (64, 40)


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize(("orientation", "stored"), [(6, "ROTATE_90"), (8, "ROTATE_270"), (3, "ROTATE_180")])
def test_exif_rotation_is_applied(tmp_path, name, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    upright().transpose(Image.Transpose[stored]).save(tmp_path / name, exif=exif)
    assert_upright(tmp_path / name)


@pytest.mark.parametrize(("mode", "name"), [("1", "a.tif"), ("P", "a.png"), ("CMYK", "a.jpg"), ("LA", "a.png")])
def test_colour_modes(tmp_path, mode, name):
    upright().convert(mode).save(tmp_path / name)
    assert_upright(tmp_path / name)


def test_transparent_black_is_white_paper(tmp_path):
    pixels = np.zeros((40, 64, 4), np.uint8)
    pixels[..., 3] = 255 - np.array(upright())
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert_upright(tmp_path / "a.png")


def test_sixteen_bits_are_scaled_not_clipped(tmp_path):
    Image.fromarray(np.array([[0, 257 * 40, 65535]], np.uint16)).save(tmp_path / "a.png")
    assert read_image(tmp_path / "a.png").tolist() == [[0, 40, 255]]


def test_pages_of_a_tiff(tmp_path):
    upright().save(tmp_path / "a.tif", save_all=True, append_images=[Image.new("L", (5, 7), 9)])
    assert frame_count(tmp_path / "a.tif") == 2
    assert read_image(tmp_path / "a.tif", 1).tolist() == [[9] * 5] * 7


def test_bad_files_are_named(tmp_path):
    upright().save(tmp_path / "whole.bmp")
    (tmp_path / "cut.bmp").write_bytes((tmp_path / "whole.bmp").read_bytes()[:1500])
    (tmp_path / "text.png").write_text("hello")
    for name in ("cut.bmp", "text.png", "missing.png"):
        with pytest.raises(UserError, match=name):
            read_image(tmp_path / name)


@pytest.mark.parametrize("pillows_limit", [Image.MAX_IMAGE_PIXELS, None])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, monkeypatch, recwarn, pillows_limit):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", pillows_limit)
    (tmp_path / "a.pgm").write_bytes(b"P5 13000 13000 255 ")
    assert image_size(tmp_path / "a.pgm") == (13000, 13000) and not recwarn
    (tmp_path / "a.pgm").write_bytes(b"P5 14000 13000 255 ")
    with pytest.raises(UserError, match=r"a\.pgm has too many pixels, over 178 million"):
        read_image(tmp_path / "a.pgm")
