from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.io import read
