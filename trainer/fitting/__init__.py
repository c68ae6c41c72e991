"""The second stage of training: tokens in, weights out. It needs only torch, numpy and safetensors."""
