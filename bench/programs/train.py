"""Trains a small convolutional network with PyTorch on the CPU, and prints its losses."""

import importlib
from typing import Any

torch: Any = importlib.import_module("torch")  # Too large to install for the type checker.
nn = torch.nn

torch.manual_seed(0)
images, labels = torch.randn(128, 3, 64, 64), torch.randint(10, (128,))
model = nn.Sequential(
    *(nn.Conv2d(3, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Conv2d(32, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Flatten(), nn.Linear(32 * 16 * 16, 10)),
)
optimiser = torch.optim.SGD(model.parameters(), lr=0.001)
for _ in range(12):
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimiser.step()
    print(loss.item())
