import json
import struct
from pathlib import Path

import numpy as np

# CIFAR-10's training images.
MEAN = np.array([0.49139968, 0.48215841, 0.44653091])
STD = np.array([0.24703223, 0.24348513, 0.26158784])
IMAGE_STDS = [0.20230, 0.19941, 0.20096]
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
FINGERPRINT = "xxh3:" + "ab" * 16


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return str(path)


def read(name):
    return json.loads(Path(name).read_text())


def document(name, mean=MEAN, std=STD, **more):
    content = {
        "schema": "pixstat/1",
        "mean": list(mean),
        "std": list(std),
        "mean_of_image_stds": IMAGE_STDS if len(mean) == 3 else list(std),
        "scale": 255,
        "dtype": "uint8",
        "images": {"used": 50000},
        "problems": [{"path": "secret.png", "kind": "corrupt", "message": "secret"}],
        "options": {"color": "rgb", "exclude": ["secret/*"], "list": "secret.txt"},
        "dataset": {"sources": ["/home/secret"], "fingerprint": FINGERPRINT},
    }
    return write(name, {**content, **more})


def safetensors(data=bytes(range(24)), **more):
    header = {
        "z": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
        "a": {"dtype": "U8", "shape": [len(data) - 8], "data_offsets": [8, len(data)]},
    }
    text = json.dumps({**header, **more}).encode()
    return struct.pack("<Q", len(text)) + text + data


def split_safetensors(name):
    content = Path(name).read_bytes()
    end = 8 + struct.unpack("<Q", content[:8])[0]
    return json.loads(content[8:end]), content[end:]
