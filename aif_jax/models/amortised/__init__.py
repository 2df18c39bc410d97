"""An agent whose recognition and generative networks learn together on the free energy."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
