profile:
  metadata: {name: crew, uid: u-1}
  spec:
    owner: {kind: ServiceAccount, name: deployer, namespace: ci}
    contributors:
    - {kind: User, name: kim.ro@example.test, role: edit}
    - {kind: User, name: kim-ro@example.test, role: edit}
