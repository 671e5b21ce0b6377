"""Writes programs/, for the tests and the fuzzer that have no PyTorch. Run it with build/conda's Python."""

import io
import re
import zipfile
from pathlib import Path

import torch
from interop_checkpoints import IMAGES, Buffers, Inline
from interop_layer import Normalization
from models import MEAN, STD
from torchvision.transforms import Normalize


def keep(name, save):
    """Without the tracebacks, which hold this machine's paths."""
    file = io.BytesIO()
    save(file)
    with zipfile.ZipFile(file) as whole, zipfile.ZipFile(Path(__file__).parent / "programs" / name, "w") as kept:
        for member in whole.namelist():
            content = whole.read(member)
            if member.endswith("model.json"):
                content = re.sub(rb'"stack_trace": "(?:[^"\\]|\\.)*"', b'"stack_trace": ""', content)
            if not member.endswith(("debug_pkl", "serialization_id")) and "sample_inputs" not in member:
                kept.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)


layer = Normalization.__base__(MEAN, STD, 255, [0, 1], floats=False)
ours = torch.nn.Sequential(layer, torch.nn.Conv2d(3, 1, 1))
theirs = torch.nn.Sequential(Normalize(MEAN.tolist(), STD.tolist()), torch.nn.Conv2d(3, 1, 1))
keep("layer.pt", lambda file: torch.jit.save(torch.jit.script(ours), file))
keep("layer.pt2", lambda file: torch.export.save(torch.export.export(ours, (IMAGES.byte(),)), file))
keep("torchvision.pt", lambda file: torch.jit.save(torch.jit.script(theirs), file))
keep("traced.pt", lambda file: torch.jit.save(torch.jit.trace(Inline(), IMAGES.movedim(1, -1)), file))
keep("buffers.pt", lambda file: torch.jit.save(torch.jit.script(Buffers()), file))
