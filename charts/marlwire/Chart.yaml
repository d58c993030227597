apiVersion: v2
name: marlwire
description: One multi-agent reinforcement learning experiment, with a pod for each site
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
