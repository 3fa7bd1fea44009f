renamed:
  keras-gpu: keras
  nvidia-tensorflow: tensorflow-gpu
  tensorflow-mkl: tensorflow-cpu
  tensorflow-eigen: tensorflow-cpu
selectors: [tensorflow-base|tensorflow-gpu-base|tensorflow-tensorboard|tensorflow-estimator|keras-base]
wheel_parts: [tensorflow-(gpu-)?estimator|tensorflow-io-gcs-filesystem, tensorflow-tensorboard|tf-estimator-nightly]
front_ends:
  tensorflow: [keras, tensorflow-addons, tensorflow-probability, tflearn]
brings:
  tensorflow: [jax]
breaks:
  - {names: "tensorflow(-gpu|-cpu)?", at: 2, what: TensorFlow 2 has sessions and placeholders only under tf.compat.v1}
  - {names: "tensorflow(-gpu|-cpu)?", at: 2.16, what: "From TensorFlow 2.16, tf.keras is Keras 3 and tf.estimator is gone"}
  - {names: keras|keras-gpu, at: 3, what: Keras 3 changed its backend functions and its saved formats}
floors:
  - {project: numpy, floor: 2.0, beside: tensorflow, since: 2.22}
  - {project: tensorflow-addons, floor: 0.21, beside: tensorflow, since: 2.14}
  - {project: tensorflow-probability, floor: 0.22, beside: tensorflow, since: 2.14}
stands_in_for:
  tensorflow: [tensorflow-cpu]
