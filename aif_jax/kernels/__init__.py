"""The equations. Kernels reduce over leading axes; trailing axes are the batch and broadcast."""
