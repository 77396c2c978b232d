"""A Word document as it reads with its tracked changes accepted."""

from io import BytesIO

import docx

from ingest.readers import archive, trees
from ingest.readers.docx.body import Body
from ingest.readers.docx.numbering import Numbering
from ingest.readers.docx.styles import Styles
from ingest.readers.outline import Content


def read(data: bytes) -> Content:
    archive.checked(data)
    document = docx.Document(BytesIO(data))
    trees.check_depth(document.element)
    related = {
        link.reltype.rpartition("/")[2]: link.target_part
        for link in document.part.rels.values()
        if not link.is_external
    }

    def tree(name: str) -> trees.Element:
        return trees.parse(related[name].blob if name in related else b"<none/>")

    styles = Styles(document.styles.element)
    body = Body(styles, Numbering(tree("numbering"), styles), [tree("footnotes"), tree("endnotes")])
    return Content(body.parts(document.element.body))
