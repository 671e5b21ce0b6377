"""The usual way: a torchvision DataLoader, with batches merged by Chan's formula in float64."""

import json
import os
import sys

import torch
from common import images
from PIL import Image
from torchvision.transforms.functional import to_tensor


class Files(torch.utils.data.Dataset):
    paths = images()

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, i: int) -> torch.Tensor:
        return to_tensor(Image.open(self.paths[i]).convert("RGB"))


n, mu, m2 = 0, torch.zeros(3).double(), torch.zeros(3).double()
batch = int(sys.argv[2]) if len(sys.argv) > 2 else 1
for x in torch.utils.data.DataLoader(Files(), batch_size=batch, num_workers=os.cpu_count()):
    var, avg = torch.var_mean(x.double(), dim=(0, 2, 3), correction=0)
    k = x.numel() // 3
    m2 += var * k + (avg - mu) ** 2 * n * k / (n + k)
    mu += (avg - mu) * k / (n + k)
    n += k
print(json.dumps({"mean": mu.tolist(), "std": (m2 / n).sqrt().tolist()}))
