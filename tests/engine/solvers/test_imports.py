import subprocess
import sys

LIST_IMPORTS = """
import importlib, pkgutil, sys
at_start = set(sys.modules)
import recovery_engine.solvers as solvers
for module in pkgutil.iter_modules(solvers.__path__, "recovery_engine.solvers."):
    importlib.import_module(module.name)
print(*{name.partition(".")[0] for name in set(sys.modules) - at_start})
"""


def test_the_solvers_load_neither_opencv_numba_nor_litert():
    run = subprocess.run([sys.executable, "-c", LIST_IMPORTS], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert {"numpy", "scipy"} <= loaded
    assert not loaded & {"cv2", "numba", "llvmlite", "ai_edge_litert", "sklearn", "skimage", "PIL", "django"}
