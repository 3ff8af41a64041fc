# From the course folder: conda env create -f environment.yml (or micromamba create -f environment.yml)
name: agents-side-by-side
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - -e .
