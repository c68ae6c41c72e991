"""The second stage of training: prepared tokens in, weights out. It needs only torch, numpy and safetensors."""
