method: dapm
env: spread3
partner_model:
  kind: own_method.py:NearestNeighbour
  options: {keep: 300}
query_rule:
  kind: own_method.py:AllOrNothing
  options: {states: 48}
