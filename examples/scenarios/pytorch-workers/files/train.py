"""Fine-tunes a classifier of leaf diseases."""

import argparse

import torch
from torch.utils.data import DataLoader
from torchvision import datasets, models, transforms

parser = argparse.ArgumentParser()
parser.add_argument("--data", required=True)
parser.add_argument("--epochs", type=int, default=2)
args = parser.parse_args()

augment = transforms.Compose([transforms.RandomResizedCrop(224), transforms.ToTensor()])
images = datasets.ImageFolder(args.data, augment)
loader = DataLoader(
    images,
    batch_size=64,
    shuffle=True,
    num_workers=0,  # so that breakpoints work
    pin_memory=True,
)

model = models.resnet18(num_classes=len(images.classes)).cuda()
model.load_state_dict(torch.load("start.pt"))
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4)

for epoch in range(args.epochs):
    for batch, labels in loader:
        loss = torch.nn.functional.cross_entropy(model(batch.cuda()), labels.cuda())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch}: loss {loss.item():.3f}")

torch.save(model.state_dict(), "leaves.pt")
