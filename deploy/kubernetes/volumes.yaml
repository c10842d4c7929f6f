# A history for each workload. To share one, set history.warehouse in the file instead.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sheetsync-sales
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sheetsync-finance
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
