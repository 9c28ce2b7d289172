"""Puts the columns of a file that names them into MOTChallenge's order."""

import logging
import re

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.boxes import from_cxcywh, to_ltwh
from spikingmot.data.text_rows import TextRows
from spikingmot.errors import InputError

# Spellings, best first, in lower case without punctuation or a leading "bb", "bbox" or "box".
_SPELLINGS = {
    "frame": "frame frameid frameidx frameindex frameno framenum framenumber imageid",
    "id": "id trackid trackerid objectid objid targetid track identity",
    "left": "left x1 xmin x",
    "top": "top y1 ymin y",
    "width": "width w",
    "height": "height h",
    "right": "right x2 xmax",
    "bottom": "bottom y2 ymax",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "score": "score conf confidence",
    "class": "class classid cls category categoryid label classname type",
}
_ORDER = ("frame", "id", "left", "top", "width", "height", "score", "class")
_BOX_FORMS = {
    ("cx", "cy", "width", "height"): lambda box: to_ltwh(from_cxcywh(box)),
    ("left", "top", "width", "height"): lambda box: box,
    ("left", "top", "right", "bottom"): to_ltwh,
}

log = logging.getLogger(__name__)


def in_mot_order(rows: TextRows) -> Floats:
    """The file's values, rearranged if its header names a frame and a box in another order."""
    if rows.header[:3] == ["", "0", "1"]:  # pandas' index, before columns that it has numbered
        return rows.values[:, 1:]
    names = [re.sub(r"^(bbox|bb|box)|[\W_]", "", name.lower()) for name in rows.header]
    places = {
        column: names.index(spelling)
        for column, spellings in _SPELLINGS.items()
        for spelling in reversed(spellings.split())
        if spelling in names
    }
    form = next((form for form in _BOX_FORMS if places.keys() >= set(form)), None)
    usual = form == _ORDER[2:6] and all(places.get(name, n) == n for n, name in enumerate(_ORDER))
    if usual and "class" not in places and any(names[7:8]):
        return rows.values[:, :7]  # the eighth column is named as something else
    if usual or form is None:
        return rows.values
    if "frame" not in places:
        raise InputError(f"{rows.path}: the header names a box, but no column called frame.")
    if len(names) != rows.values.shape[1]:
        rows.refuse(0, f"the header names {len(names)} columns, but this row has another number.")
    explained = set(places.values()) | set(np.flatnonzero(np.isnan(rows.values[0])))
    if unknown := [name for n, name in enumerate(rows.header) if name and n not in explained]:
        log.warning(f"{rows.path}: ignored the columns {', '.join(unknown)}.")
    absent = np.full(len(rows.values), -1.0)
    frame, identity, score, kind = (
        rows.values[:, places[name]] if name in places else absent
        for name in ("frame", "id", "score", "class")
    )
    box = _BOX_FORMS[form](rows.values[:, [places[name] for name in form]])
    return np.column_stack([frame, identity, box, score, kind])
