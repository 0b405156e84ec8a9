"""Turning search by meaning on, with its model, and off."""

import os
from importlib.util import find_spec

from sessionlog.index import embeddings
from sessionlog.model import Failure
from sessionlog.search import embedding
from sessionlog.system import atomic, copying, errors, folders, model_folder
from sessionlog.system.settings import Settings

_A_DAY = "86400"  # Seconds.
_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def turn_on(settings: Settings) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise Failure(
            "search by meaning needs its libraries. Run `python3 install.py --meaning` in a "
            "clone, or install `sessionlog[meaning]`."
        )
    if not settings.meaning_model and objection(settings):
        _download()
    if why := objection(settings):
        raise Failure(f"{why}.")
    atomic.write_with_folders(model_folder.marker(), [b""])


def objection(settings: Settings) -> str:
    try:
        embedding.encoder(settings)
    except Failure as failure:
        return str(failure)
    return ""


def _download() -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_VERBOSITY"] = "error"
    # For a mirror of the hub it can be set to decades, on which the hub's HTTP library overflows.
    if len(os.environ.get("HF_HUB_ETAG_TIMEOUT", "")) > len(_A_DAY):
        os.environ["HF_HUB_ETAG_TIMEOUT"] = _A_DAY
    from huggingface_hub import hf_hub_download

    folder = model_folder.downloaded()
    copying.remove_tree(folder)
    folders.make_private(folder)
    try:
        for name in (model_folder.TOKENIZER, model_folder.WEIGHTS):
            os.chmod(hf_hub_download(model_folder.NAME, name, local_dir=folder, token=False), 0o600)
    except Exception as error:  # The hub's client lets through whatever its transport raises.
        raise Failure(
            f"cannot download {model_folder.NAME}: {errors.describe(error)}\n"
            "Try again, or name a folder that holds it as `meaning_model` in the settings."
        ) from error


def turn_off() -> None:
    atomic.remove(model_folder.marker())
    copying.remove_tree(model_folder.downloaded())
    embeddings.delete()
