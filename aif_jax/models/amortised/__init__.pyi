from .agent import Agent as Agent
from .agent import Guess as Guess
from .bounds import free_energy as free_energy
from .bounds import importance_bound as importance_bound
from .bounds import refine as refine
from .ensembles import evaluate as evaluate
from .ensembles import train as train
from .world import LinearGaussian as LinearGaussian
