"""Write valid first inputs for each fuzz target, into a folder for each under argv[1]."""

import io
import struct
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse


def saved(save, *arguments, **options):
    buffer = io.BytesIO()
    save(buffer, *arguments, **options)
    return buffer.getvalue()


def parts(**arrays):
    """The form that archive.hpp reads."""
    pairs = ((name.encode(), saved(np.save, array)) for name, array in arrays.items())
    return b"".join(name + b"<>" + array + b"<>" for name, array in pairs)


def model(angular, version_2=None, **more):
    row = np.ones((1, 2))
    numbers = {"style": 0, "neighbours": 2, "fit": 1, "locality": 0, "tolerance": 0.01}
    numbers |= {"max_iterations": 9, "angular": angular, "fill_mean": row, "fill_scale": row}
    parameters = {f"parameters/{key}": np.atleast_2d(v) for key, v in (numbers | more).items()}
    exemplars = np.eye(2, dtype="f4")
    arrays = {"lnrsi_model_version": 2, **version_2} if version_2 else {"lnrsi_model_version": 1}
    return parts(exemplars=exemplars, labels=[0, 1], **arrays, **parameters)


AVERAGES = {"members": [3, 1], "confidence": [1, 0.5], "reach": [2, 2]}
# One column named q, with the categories a and b.
NAMED = AVERAGES | {"columns_text": [113, 256, 257, 97, 256, 98, 256, 257]}
PLANE = {"centre": [0, 0], "scale": [1, 2]}
NOVELTY = {"angular": 0, "projection": [[1], [0]], "radius": 9, "outside": 1} | PLANE
SUMMARY = b"""{"options": {"method": "lnrsi", "features": "raw", "outliers": false, "seed": 0,
"loss": "squared", "rank": 2, "affine": true}, "candidates": [{"space": "cosine", "whitening": 0,
"graph": "even", "cut": "tree", "k": 2, "points": 9, "sample": 2500, "neighbours": 5,
"agreement": 0.5, "weight": 1.0}]}"""


VALUES = np.arange(12).reshape(3, 4)
SQUARE = np.arange(9.0).reshape(3, 3)
TABLES = [
    b"1.5,2,3,4\n5,NA,7,8e-3\n\n9,,1,2\n",
    b'Title\r\n\r\nid;x;y;label\r\na;1,5;1.234,5;"two\r\nlines"\r\nb;2;3 000,5;c\r\nTotal;3;4;\r\n',
    b"track,frame,X (px),y\n0,0,1.5,2\n0,1,2.5,3\n1,0,4,5\n1,1,6,7\n",
    b"# x0 x1 x2 y0 y1 y2\n1 2 3 4 5 6\n\t7 8  9 1 2 3\n",
    b",0,1,2\n0,.5,.5,$5\n1,.2,.3,(3)\n2,.5,.5,5 kg\n3,1,1,1\n4,2,2,2\n",
    b"1|2|3|4|5|6|7|8|9\n0|1|0|1|0|1|0|1|0\n1|0|1|0|1|0|1|0|1\n",
    b'"a" "b"\n"1" 2 3\n"2" "4""" 5\n',
    b"x,q,date,y\na,yes,45000,True\na,no,45001,False\nb,no,45002,NA\nb,yes,-999,True\n",
    b"name,label\nb/c.PNG,1\ncat,\n",
    "name\tclass\ncat\tsea lion\ndog\t\u22121\n".encode("utf-16"),
]
MAT = {"a": VALUES, "s": scipy.sparse.csc_array(SQUARE), "t": "text"}
CELLS = np.array(["a", "bc"], object)
ANNDATA = {
    **{f"X/{part}": getattr(MAT["s"], part) for part in ("data", "indices", "indptr")},
    **{"X@shape": [3, 3], "X@encoding-type": "csc_matrix", "@encoding-type": "anndata"},
    **{"obs/i": ["a", "b", "c"], "obs@_index": "i", "obs/k/categories": ["T"]},
    **{"obs/k/codes": [0, -1, 0], "obs/k@encoding-type": "categorical"},
    **{"obs/n/values": [1, 2, 3], "obs/n/mask": [0, 1, 0], "obs/n@encoding-type": "nullable-"},
    **{"obsm/u": SQUARE, "obsm/u@_FillValue": 1, "obsm/u@scale_factor": 2},
}
MAT73 = {
    **{"s/data": [1, 2], "s/ir": [0, 1], "s/jc": [0, 1, 2], "s@MATLAB_sparse": 2},
    **{"t": VALUES + 65, "t@MATLAB_class": "char", "e": [0, 0], "e@MATLAB_empty": 1},
}
ENVI = b"""ENVI
samples = 2
lines = 2
bands = 3
header offset = 1
data type = 12
byte order = 1
interleave = %s
data ignore value = 258
wavelength = {1,
2, 3}
<>"""
SEEDS = {
    "table": [bytes([choices]) + table for table in TABLES for choices in (0, 1, 2, 5, 19)],
    "npy": [
        *(saved(np.save, VALUES.astype(kind)) for kind in ("<f8", ">f4", "f2", "u1", ">i8", "?")),
        *(saved(np.save, np.array(["a", "bc"], kind)) for kind in ("U", "S")),
        saved(np.save, np.asfortranarray(VALUES.reshape(3, 2, 2))),
    ],
    "npz": [parts(x=VALUES, y=VALUES[0])]
    + [
        parts(**np.load(io.BytesIO(saved(scipy.sparse.save_npz, form(SQUARE)))))
        for form in (
            getattr(scipy.sparse, f"{f}_array") for f in ["csr", "csc", "coo", "bsr", "dia"]
        )
    ],
    "model": [
        model(0, centre=[0, 0], scale=[1, 2], fill_components=[1, 0]),
        model(1, projection=np.eye(2), repair_basis=[1, 0], repair_limit=1),
        model(1, clean_gamma=0.5, clean_components=[1, 0], clean_singular_values=2),
        model(0, NAMED, categories=[2], quantiles=[[0, 1], [0, 1]], **PLANE),
        model(
            0,
            AVERAGES,
            used_columns=[1, 3],
            columns=5,
            projection=np.eye(2),
            roots=1,
            weights=[1, 2],
            directions=1,
            **PLANE,
        ),
        model(1, AVERAGES, by_subspaces=1, **{f"novelty_{k}": v for k, v in NOVELTY.items()}),
    ],
    "like": [SUMMARY],
    "idx": [
        b"\0\0\x08\3" + struct.pack(">3I", 3, 2, 2) + bytes(12),
        b"\0\0\x0d\1" + struct.pack(">I2f", 2, 1, 2),
    ],
    "mat": [
        saved(scipy.io.savemat, MAT | {"b": {"c": {"d": 1}, "e": CELLS}}, do_compression=packed)
        for packed in (False, True)
    ]
    + [saved(scipy.io.savemat, MAT, format="4")],
    "anndata": [parts(**ANNDATA), parts(**MAT73)],
    "envi": [ENVI % order + bytes(range(25)) for order in (b"bsq", b"bil", b"bip")],
    "brox": [b"30\n2\n0 2\n1.5 2 0\n2 3 1\n1 1\n7 8 29\n", b"2\n1\n0 2\n1 2 0\n2 3 1\n"],
    "deeplabcut": [
        b"scorer,a,a,a\nindividuals,m,m,m\nbodyparts,n,n,n\ncoords,x,y,likelihood\n0,1,2,1\n1,3,4,0\n"
    ],
    "track_arrays": [
        parts(tracks=np.arange(36.0).reshape(1, 3, 6, 2), visibles=np.eye(3, 6, dtype=bool)),
        parts(ySparse=np.ones((3, 2, 2)), visibleSparse=np.eye(2)),
    ],
    "names": [
        b"Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0",
        b"t_-0.5 t_1e-05 a/3.10 A/3.1",
    ],
    "matrix_market": [
        saved(scipy.io.mmwrite, form(matrix))
        for form in (np.asarray, scipy.sparse.coo_array)
        for matrix in (VALUES, SQUARE + SQUARE.T, SQUARE - SQUARE.T)
    ]
    + [b"%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n"],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
