import zipfile

import pytest

from tieout.documents import Library
from tieout.documents.passages import split_passages
from tieout.documents.readers import read_document

FONTS = b"/Font <</R <</Subtype /Type1 /BaseFont /Helvetica>> /B <</Subtype /Type1 /BaseFont /Helvetica-Bold>>>>"
PICTURE = b"q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
LOCK = b"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s>>> /ID [<00> <00>]" % (b"11" * 32, b"22" * 32)


def draw(text, y, x=72, size=10, font="R"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n".encode()


@pytest.fixture(scope="session")
def pdf():
    """Each page is a list of (text, y, x, size, font), or None for a scan."""

    def build(*pages, encrypted=False):
        kids = b" ".join(b"%d 0 R" % (3 + 2 * at) for at in range(len(pages)))
        objects = [b"<</Type /Catalog /Pages 2 0 R>>", b"<</Type /Pages /Count %d /Kids [%s]>>" % (len(pages), kids)]
        for page in pages:
            stream = PICTURE if page is None else b"".join(draw(*line) for line in page)
            layout = b"/MediaBox [0 0 612 792] /Resources <<%s>> /Contents %d 0 R" % (FONTS, len(objects) + 2)
            objects.append(b"<</Type /Page /Parent 2 0 R %s>>" % layout)
            objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream))
        body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
        return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R %s>>\n%%%%EOF" % (LOCK if encrypted else b"")

    return build


@pytest.fixture
def docx(tmp_path):
    def build(body, **other_parts):
        namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        with zipfile.ZipFile(path := tmp_path / "built.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
            )
            for name, content in other_parts.items():
                archive.writestr(name, content)
        return path.read_bytes()

    return build


@pytest.fixture
def read(tmp_path):
    """A file's passages, and what could not be read."""

    def read_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        contents = read_document(tmp_path / name)
        return split_passages(name, contents.blocks), contents.problem

    return read_file


@pytest.fixture
def open_library(tmp_path):
    opened = []

    def open_one(*progress):
        opened.append(Library(tmp_path, *progress))
        opened[-1].refresh()
        return opened[-1]

    yield open_one
    for library in opened:
        library.close()
