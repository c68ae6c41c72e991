# The CronJobs are suspended, and serve as templates: `kubectl create job NAME --from=cronjob/train`.
# They need a store, which the component store-volume or store-s3 names in the ConfigMap `trainer`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: trainer
data:
  BANK: /workspace/bank.csv
  TRAIN_OPTIONS: ""
  PUBLISH_OPTIONS: ""
  NODES: "1"
  PROCESSES: "1"
  REALMWP_DEVICE: cpu
  OMP_NUM_THREADS: "2"
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: workspace
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
# The pods of a job find their first by name, before any is ready.
apiVersion: v1
kind: Service
metadata:
  name: trainer
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: trainer}
  ports:
    - {name: rendezvous, port: 29500}
---
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: train
    spec:
      suspend: true
      schedule: "0 2 * * 0"
      concurrencyPolicy: Forbid
      jobTemplate:
        spec:
          completionMode: Indexed
          completions: 1
          parallelism: 1
          backoffLimit: 6
          podReplacementPolicy: Failed
          # A pre-empted pod is replaced at no cost to the limit. A refused version is not tried again.
          podFailurePolicy: &retries
            rules:
              - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
              - {action: FailJob, onExitCodes: {containerName: publish, operator: In, values: [1, 2]}}
          template:
            metadata: &trainer
              labels: {app: trainer}
            spec:
              <<: &pod
                automountServiceAccountToken: false
                enableServiceLinks: false
                securityContext:
                  runAsNonRoot: true
                  runAsUser: 10001
                  runAsGroup: 10001
                  fsGroup: 10001
                  seccompProfile: {type: RuntimeDefault}
                volumes:
                  - {name: workspace, persistentVolumeClaim: {claimName: workspace}}
                  - {name: tmp, emptyDir: {}}
                  - {name: shared-memory, emptyDir: {medium: Memory}}
              restartPolicy: Never
              subdomain: trainer
              # torchrun gives its workers 30 s to write a checkpoint.
              terminationGracePeriodSeconds: 60
              initContainers:
                - <<: &container
                    image: realmwp-trainer-cpu
                    command: [sh, -ec]
                    envFrom:
                      - configMapRef: {name: trainer}
                      - secretRef: {name: realmwp-store-writer, optional: true}
                    resources:
                      requests: {cpu: "2", memory: 3Gi}
                      limits: {cpu: "2", memory: 6Gi}
                    securityContext:
                      allowPrivilegeEscalation: false
                      readOnlyRootFilesystem: true
                      capabilities: {drop: [ALL]}
                    volumeMounts:
                      - {name: workspace, mountPath: /workspace}
                      - {name: tmp, mountPath: /tmp}
                      - {name: shared-memory, mountPath: /dev/shm}
                  name: train
                  # The folder is the job's own, so each new pod of the job resumes there.
                  env: &run
                    - name: JOB
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}}
                    - name: JOB_UID
                      valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
                    - {name: RUN, value: /workspace/runs/$(JOB)-$(JOB_UID)}
                  # Listing the versions finds a missing store now, and not after hours of training.
                  args:
                    - |
                      realmwp versions
                      exec torchrun --nnodes "$NODES" --nproc-per-node "$PROCESSES" \
                        --node-rank "$JOB_COMPLETION_INDEX" --master-addr "$JOB-0.trainer" --master-port 29500 \
                        -m realmwp train $BANK --out "$RUN" $TRAIN_OPTIONS
              containers:
                - <<: *container
                  name: publish
                  env: *run
                  args:
                    - |
                      [ "$JOB_COMPLETION_INDEX" != 0 ] || exec realmwp publish "$RUN" $PUBLISH_OPTIONS

  - apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: reindex
    spec:
      suspend: true
      schedule: "0 1 * * *"
      concurrencyPolicy: Forbid
      jobTemplate:
        spec:
          backoffLimit: 1
          podFailurePolicy: *retries
          template:
            metadata: *trainer
            spec:
              <<: *pod
              restartPolicy: Never
              initContainers:
                - <<: *container
                  name: build
                  args:
                    - |
                      realmwp versions
                      exec realmwp memory build $BANK --out /tmp/memory
              containers:
                - <<: *container
                  name: publish
                  args: [exec realmwp publish --memory /tmp/memory $PUBLISH_OPTIONS]

  - apiVersion: batch/v1
    kind: CronJob
    metadata:
      name: rollback
    spec:
      suspend: true
      # Never: there is no such day.
      schedule: "0 0 31 2 *"
      jobTemplate:
        spec:
          # A second attempt could go back two versions.
          backoffLimit: 0
          template:
            metadata: *trainer
            spec:
              <<: *pod
              restartPolicy: Never
              # It must start while another job holds the workspace.
              volumes:
                - {name: tmp, emptyDir: {}}
              containers:
                - <<: *container
                  name: rollback
                  command: [realmwp]
                  args: [rollback]
                  resources: &small
                    requests: {cpu: 100m, memory: 128Mi}
                    limits: {cpu: "1", memory: 2Gi}
                  volumeMounts:
                    - {name: tmp, mountPath: /tmp}

  # Scale it to 1 to copy files into the workspace or to run any command there, and back to 0 afterwards.
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: console
    spec:
      replicas: 0
      selector:
        matchLabels: {app: console}
      template:
        metadata:
          labels: {app: console}
        spec:
          <<: *pod
          terminationGracePeriodSeconds: 1
          containers:
            - <<: *container
              name: console
              command: [sleep]
              args: [infinity]
              resources: *small
