"""The channel that the stored samples were made from. Its packages come out the same, byte for byte."""

from tests.support.channels import Channel


def sample_channel(folder):
    channel = Channel(folder)
    channel.add("cuda-version", "12.9")
    channel.add("cudnn", "9.10.2", depends=["cuda-version >=12,<13"])
    channel.add("cuda-nvcc-tools", "12.9.86", depends=["cuda-version 12.9.*"])
    channel.add("tensorflow", "2.18.0", "cuda126py312_0", ["cuda-version >=12.6,<13", "cudnn", "__cuda"])
    return channel
