# docs/operate/kubernetes.md says how to install. No value here is secret: those go in Secrets that you make.

# Required: an image built from deploy/Dockerfile, with its tag or digest.
image: ""
# The names of the Secrets with which to pull it.
imagePullSecrets: []

# Required: the URLs of etcd's members, such as http://etcd:2379. Do not use Kubernetes's own etcd.
etcd: []

# The names of Secrets in the release's namespace.
secrets:
  # Required. Its token.key is the signing key, by which nodes also trust each other.
  signingKey: ""
  # Required. Each of its keys becomes a variable. It must have COURIERD_MYSQL, and may have others, such as
  # COURIERD_SMTP or AWS_SECRET_ACCESS_KEY.
  environment: ""
  # Each of its keys becomes a file in /etc/courierd/certificates, for mysqlCA and flags such as etcd-ca.
  certificates: ""

# The file of the authorities to trust for MySQL, such as /etc/courierd/certificates/mysql-ca.pem.
mysqlCA: ""

# Where photos, signatures and documents go. Exactly one is required.
files:
  # A bucket, as --s3 takes it.
  s3: ""
  # The name of a PersistentVolumeClaim that is ReadWriteMany.
  claim: ""

# More flags of courierd serve, by their names with no dashes in front.
flags:
  log-format: json
  # The link would be in the pod's log, and makes an admin of whoever reads it first.
  no-setup-link: true

replicas: 3

# A pod that is told to stop serves on for this long, while load balancers learn that it is going.
drainSeconds: 10

ports:
  grpc: 7420
  http: 7421
  peer: 7422

service:
  type: ClusterIP
  annotations: {}

# Each of the two is made if it has a host. The annotations ask of ingress-nginx what deploy/nginx.conf does.
ingress:
  className: ""
  http:
    host: ""
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: 65m
      nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
      nginx.ingress.kubernetes.io/proxy-read-timeout: "150"
  grpc:
    host: ""
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/backend-protocol: GRPC
      nginx.ingress.kubernetes.io/proxy-body-size: "0"
      nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
      nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"

# A PodMonitor and the alert rules, for the Prometheus Operator.
monitoring:
  enabled: false
  # The labels by which your Prometheus selects them.
  labels: {}

# These apply to the migration's pod too.
resources:
  requests:
    cpu: 500m
    memory: 512Mi
podAnnotations: {}
nodeSelector: {}
tolerations: []
