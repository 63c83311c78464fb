apiVersion: v2
name: courierd
description: A dispatch server for same-city delivery, as a cluster on your MySQL and etcd.
type: application
version: 0.1.0
# A pod's preStop hook can sleep from this version on.
kubeVersion: ">=1.30.0-0"
