"""Typst as a page generator. Its pages have text, equations and a table, but no figures and no boxes."""

from collections.abc import Callable

import pypdfium2
from faker import Faker


def typst_source(fake: Faker) -> bytes:
    cells = ", ".join(f"[{fake.random_int()}]" for _ in range(24))
    displays = [f"$ f_{n}(x) = sum_(k=0)^{fake.random_int()} (a_k x^k) / sqrt(1 + k) $" for n in (1, 2)]
    parts = ['#set page("us-letter", columns: 2, margin: 54pt)', "#set text(9.5pt)", "#set par(justify: true)"]
    for ending in (*displays, f"#figure(table(columns: 4, {cells}), caption: [{fake.sentence(12)}])"):
        parts += [f"= {fake.sentence(3)}", *(fake.paragraph(12, False) for _ in range(4)), ending]
    return "\n\n".join(parts).encode()


def typst(pages: int) -> Callable[[], object]:
    """Writes 100 dpi JPEG files through PDFium, as ddr does."""
    from typst import Compiler

    fake, compiler = Faker(), Compiler(ignore_system_fonts=True)
    fake.seed_instance(77)
    compiler.compile(input=typst_source(fake))

    def work() -> None:
        for number in range(pages):
            pdf = pypdfium2.PdfDocument(compiler.compile(input=typst_source(fake), format="pdf", pdf_tags=False))
            pdf[0].render(scale=100 / 72).to_pil().save(f"{number}.jpg", quality=90)

    return work
