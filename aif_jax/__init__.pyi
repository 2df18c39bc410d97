from . import models as models
from .errors import InputError as InputError
