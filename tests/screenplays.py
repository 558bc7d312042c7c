"""One short original screenplay, its expected reading, and ways to save it."""

import io
import tarfile
import zlib

from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scripts import read_script

TYPED = """\
INT. LIGHTHOUSE - NIGHT

Rain beats on the glass. MARA, sixty, winds the great lamp
by hand while the café sign far below goes dark.

                    MARA
               (to the lamp)
          One more night, old girl. That is
          all I’m asking of you.

                    TOM (O.S.)
          There is a boat on the rocks!

She drops the crank and runs for the stairs at the back.

                                             CUT TO:

EXT. SHORE - NIGHT

Tom wades out through the surf with a rope on his shoulder.

                    TOM
          Hold on to the end!

                    MARA
          I have it.
"""
STORY = [
    ("heading", None, "INT. LIGHTHOUSE - NIGHT"),
    (
        "action",
        None,
        "Rain beats on the glass. MARA, sixty, winds the great lamp "
        "by hand while the café sign far below goes dark.",
    ),
    ("dialogue", "MARA", "(to the lamp) One more night, old girl. That is all I’m asking of you."),
    ("dialogue", "TOM", "There is a boat on the rocks!"),
    ("action", None, "She drops the crank and runs for the stairs at the back."),
    ("transition", None, "CUT TO:"),
    ("heading", None, "EXT. SHORE - NIGHT"),
    ("action", None, "Tom wades out through the surf with a rope on his shoulder."),
    ("dialogue", "TOM", "Hold on to the end!"),
    ("dialogue", "MARA", "I have it."),
]
SUMMARY = "Mara keeps the lamp lit.\nTom rescues the crew.\n"


def read(content, name="script.txt", **limits):
    data = content.encode() if isinstance(content, str) else content
    return read_script(data, name, Limits(**limits))


def elements(script):
    return [element for scene in script.scenes for element in scene.elements]


def story(content, name="script.txt"):
    return [(x.kind, x.speaker, x.text) for x in elements(read(content, name))]


def pdf(streams, *, trailer=b"", extra=b"<< >>", resources=b"", font=b"Courier"):
    """A page for each content stream. `extra` is object 4, for `trailer` or `resources` to use."""
    kids = b" ".join(b"%d 0 R" % (5 + 2 * page) for page in range(len(streams)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(streams), kids),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>" % font,
        extra,
    ]
    for stream in streams:
        packed = zlib.compress(stream, 1)
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "
            b"/Resources << /Font << /F 3 0 R >> %s >> >>" % (len(objects) + 2, resources),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(packed), packed),
        ]
    content, index = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = b"trailer\n<< /Size %d /Root 1 0 R %s >>\n" % (size, trailer)
    return content + b"xref\n0 %d\n%s%sstartxref\n%d\n%%%%EOF\n" % (
        size,
        index,
        ending,
        len(content),
    )


def pdf_page(text):
    """Draws each line where a typewriter would put it."""
    stream = b""
    for row, line in enumerate(text.split("\n")):
        x, y = 108 + 7.2 * (len(line) - len(line.lstrip())), 720 - 12 * row
        words = line.strip().encode("cp1252").hex().encode()
        stream += b"BT /F 12 Tf %.1f %d Td <%s> Tj ET\n" % (x, y, words)
    return stream


def archive(files):
    """A .tar.gz of {member name: text or bytes}."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def write_tree(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root
