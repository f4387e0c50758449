"""Colors. Clusters use Okabe and Ito's palette, which color-blind readers can tell apart."""

from clustersheet.document.blocks import Color, Tone

INK, GRAY, MUTED = "#222222", "#8C8C8C", "#595959"
ACCENT, RULE, HEADER_FILL, INPUT_FILL = "#1F3A5F", "#D9D9D9", "#EAEFF5", "#FFFBE6"
TONES: dict[Tone, str] = {
    "good": "#E1F1EA",
    "caution": "#FFF3D6",
    "bad": "#FBE5DC",
    "plain": HEADER_FILL,
}

_CLUSTERS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
# Shapes repeat at another rate than colors, so no two clusters share both.
_SHAPES = ("circle", "square", "triangle", "diamond", "x")


def color_of(color: Color) -> str:
    if isinstance(color, int):
        return _CLUSTERS[(color - 1) % len(_CLUSTERS)]
    return INK if color == "ink" else GRAY


def shape_of(color: Color) -> str:
    return _SHAPES[(color - 1) % len(_SHAPES) if isinstance(color, int) else 0]


_HIGH, _LOW = (
    ("#FFFFFF", "#FDEBD3", "#F9D3A3", "#F3B56B"),
    ("#FFFFFF", "#E1EEF7", "#BFDBEE", "#94C3E2"),
)


def heat_of(shade: float) -> str:
    """A fill for a shade from −1 to 1: blue for low and orange for high, in three steps each."""
    return (_HIGH if shade > 0 else _LOW)[sum(abs(shade) >= step for step in (0.2, 0.5, 0.8))]
