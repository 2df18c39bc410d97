from .catalogue import builtin as builtin
from .catalogue import describe as describe
from .catalogue import from_description as from_description
from .catalogue import load as load
from .catalogue import names as names
from .shipped import mpe as mpe
