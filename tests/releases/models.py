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


def openvino(name, model_info="", steps=()):
    """An IR that applies each (operation, a number for each channel) to an input of 1 x 3 x 4 x 5."""

    def ports(kind, shapes):
        first = 2 if kind == "output" else 0
        entries = (f'<port id="{first + index}" precision="FP32">'
                   f'{"".join(f"<dim>{size}</dim>" for size in shape)}</port>'
                   for index, shape in enumerate(shapes))
        return f"<{kind}>{''.join(entries)}</{kind}>" if shapes else ""

    def add(kind, data, inputs, shape):
        edges.extend(f'<edge from-layer="{source}" from-port="2" to-layer="{len(layers)}" to-port="{port}"/>'
                     for port, (source, _) in enumerate(inputs))
        layers.append(f'<layer id="{len(layers)}" name="n{len(layers)}" type="{kind}" version="opset1"><data {data}/>'
                      f'{ports("input", [shape for _, shape in inputs])}'
                      f'{ports("output", [shape] if shape else [])}</layer>')
        return len(layers) - 1, shape

    layers, edges = [], []
    value = add("Parameter", 'shape="1,3,4,5" element_type="f32"', [], [1, 3, 4, 5])
    for index, (operation, _) in enumerate(steps):
        data = f'element_type="f32" shape="1, 3, 1, 1" offset="{12 * index}" size="12"'
        constant = add("Const", data, [], [1, 3, 1, 1])
        value = add(operation, 'auto_broadcast="numpy"', [value, constant], value[1])
    add("Result", "", [add("Convert", 'destination_type="f32"', [value], value[1])], None)
    old = '<conversion_parameters><mean_values value="data[255.0]"/></conversion_parameters>'
    info = f"<model_info>{model_info}</model_info>" if model_info else ""
    write(name.replace(".xml", ".bin"), np.array([numbers for _, numbers in steps] + [[0] * 3], "f4").tobytes())
    return write(name, f'<?xml version="1.0"?>\n<net name="m" version="11"><layers>{"".join(layers)}</layers>'
                       f'<edges>{"".join(edges)}</edges><rt_info>{old}{info}</rt_info></net>\n'.encode())


def model_info(**entries):
    def text(value):
        return value if isinstance(value, (str, bool)) else " ".join(map(str, value))

    return "".join(f'<{name} value="{text(value)}"/>' for name, value in entries.items())
