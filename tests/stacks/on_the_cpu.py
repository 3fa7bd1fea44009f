"""Ways to make a package use the CPU while the machine has a GPU."""

# The proof still sees the GPU: only the process that imports the package loses it.
HIDE_THE_GPU = """
import json, os
if os.path.exists("order") and json.load(open("order"))["task"] == "probe":
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
"""
# LightGBM never falls back by itself, except where a setting conflicts with CUDA.
LINEAR_TREES = """
import lightgbm
train = lightgbm.train
lightgbm.train = lambda settings, *more: train(dict(settings, linear_tree=True), *more)
"""
WAYS = {
    "xgboost": HIDE_THE_GPU,
    "lightgbm": LINEAR_TREES,
    "onnxruntime": HIDE_THE_GPU,
    "faiss": HIDE_THE_GPU,
    "openmm": "import os; os.environ['OPENMM_DEFAULT_PLATFORM'] = 'CPU'",
    "llama_cpp": HIDE_THE_GPU,
    "numba_cuda": "import os; os.environ['NUMBA_ENABLE_CUDASIM'] = '1'",
    "triton": "import os; os.environ['TRITON_INTERPRET'] = '1'",
}


def forced_to_the_cpu(stack, folder):
    """The variables under which every Python starts that way."""
    (folder / "sitecustomize.py").write_text(WAYS[stack])
    return {"PYTHONPATH": str(folder)}


def results(proof, stack):
    """Of the checks that compute."""
    checks = (check for check in proof["checks"] if check["stack"] == stack)
    return {(check["status"], check["device"]) for check in checks if check["name"] not in ("load", "libraries")}
