"""Names in other scripts are drawn with an installed font that has their letters."""

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager

import hopnet
from hopnet.plots import fonts
from hopnet.plots.style import render

NAMES = ["北京", "上海", "广州", "西安"]


@pytest.fixture
def install_font(tmp_path, monkeypatch):
    """Leaves only matplotlib's own fonts, and gives a function that adds one with a triangle for each letter."""
    monkeypatch.setattr(fontManager, "ttflist", [font for font in fontManager.ttflist if "mpl-data" in font.fname])
    fonts._family_with.cache_clear()

    def install():
        pen, builder, glyphs = TTGlyphPen(None), FontBuilder(1000), [".notdef", "triangle"]
        pen.moveTo((0, 0)), pen.lineTo((500, 800)), pen.lineTo((900, 0)), pen.closePath()
        builder.setupGlyphOrder(glyphs)
        builder.setupCharacterMap(dict.fromkeys(map(ord, "".join(NAMES)), "triangle"))
        builder.setupGlyf(dict.fromkeys(glyphs, pen.glyph()))
        builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
        builder.setupHorizontalHeader(ascent=800, descent=-200)
        builder.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
        builder.setupOS2()
        builder.setupPost()
        builder.save(tmp_path / "triangles.ttf")
        fontManager.addfont(tmp_path / "triangles.ttf")
        fonts._family_with.cache_clear()

    yield install
    fonts._family_with.cache_clear()


def test_chinese_names_are_drawn_without_a_missing_glyph(install_font):
    memory = hopnet.store(dict(zip(NAMES, [[1, 1, -1, -1], [1, -1, 1, -1]], strict=False)), shape=(2, 2))
    with pytest.warns(UserWarning, match="Glyph"):
        render(memory.plot(), "png")
    install_font()
    figure = memory.plot()
    assert figure.axes[0].title.get_fontfamily() == ["sans-serif", "Triangles"]
    assert render(figure, "png")  # a missing glyph warns, which fails the test


def test_cities_are_numbered_only_if_no_font_has_their_names(install_font):
    solution = hopnet.solve(hopnet.TSP([[0, 0], [0, 1], [2, 1], [2, 0]], names=NAMES), runs=1)
    assert [text.get_text() for text in solution.plot().axes[0].texts] == ["1", "2", "3", "4"]
    install_font()
    assert [text.get_text() for text in solution.plot().axes[0].texts] == NAMES
