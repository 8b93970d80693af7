# The peers, in an environment of their own:
#   micromamba create -p ../difkit-peers -f benchmarks/peers.yml; export DIFKIT_PEERS=../difkit-peers
name: difkit-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - r-base=4.5.3
  - r-mirt=1.46.1
  - r-lme4=2.0_6
  - r-sirt=4.2_133
  - r-lavaan=0.7_2
  - r-jsonlite
  - pip
  - pip:
      - mirt==1.2.0
      - pandas
