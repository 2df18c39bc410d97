from .inference import Inference as Inference
from .inference import infer as infer
from .observer import perceive as perceive
