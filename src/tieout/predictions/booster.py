"""Score with LightGBM's C API. Its Python package imports scikit-learn, SciPy and pandas, which takes a second."""

import ctypes
import runpy
import weakref
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from tieout.predictions.inputs import Floats
from tieout.predictions.openmp import needing_openmp
from tieout.predictions.results import PredictionError

MARGINS, CONTRIBUTIONS = 1, 3
"""C_API_PREDICT_RAW_SCORE and C_API_PREDICT_CONTRIB."""
_FLOAT64, _ROW_MAJOR, _ALL_ROUNDS = 1, 1, (0, -1)


class Booster:
    """Thread-safe."""

    def __init__(self, text: str) -> None:
        self._handle = ctypes.c_void_p()
        _call("BoosterLoadModelFromString", text.encode(), ctypes.byref(ctypes.c_int()), ctypes.byref(self._handle))
        weakref.finalize(self, _library().LGBM_BoosterFree, self._handle).atexit = False

    def predict(self, rows: Floats, what: int, threads: int) -> Floats:
        """Flat, row after row."""
        rows, size = np.ascontiguousarray(rows, np.float64), ctypes.c_int64()
        _call("BoosterCalcNumPredict", self._handle, len(rows), what, *_ALL_ROUNDS, ctypes.byref(size))
        found, options = np.empty(size.value), f"num_threads={threads} verbosity=-1".encode()
        given = (rows.ctypes, _FLOAT64, *rows.shape, _ROW_MAJOR)
        _call(
            "BoosterPredictForMat", self._handle, *given, what, *_ALL_ROUNDS, options, ctypes.byref(size), found.ctypes
        )
        return found


@cache
def _library() -> ctypes.CDLL:
    """Loaded by the package's own module for that, which imports nothing else."""
    package = find_spec("lightgbm")
    assert package and package.origin
    with needing_openmp():
        library: ctypes.CDLL = runpy.run_path(str(Path(package.origin).with_name("libpath.py")))["_LIB"]
    library.LGBM_GetLastError.restype = ctypes.c_char_p
    return library


def _call(name: str, *arguments: object) -> None:
    if getattr(_library(), f"LGBM_{name}")(*arguments):
        raise PredictionError(f"LightGBM could not use the predictor: {_library().LGBM_GetLastError().decode()}")
