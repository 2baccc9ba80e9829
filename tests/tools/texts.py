from ddr.content.text import Span


def plain_text(rich):
    return "".join(part.text if isinstance(part, Span) else f"${part.latex}$" for part in rich)
