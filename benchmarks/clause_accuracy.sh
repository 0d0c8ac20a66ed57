#!/bin/sh
# Every row of Table 1, twelve at a time on one GPU: clause_accuracy.sh ARRAYS OUT
export KERAS_BACKEND=jax XLA_PYTHON_CLIENT_PREALLOCATE=false
export XLA_FLAGS="--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"
while read -r preset steps batch rate keep; do
    echo "$preset $keep --set train.steps=$steps --set train.batch_size=$batch" \
        "--set train.learning_rate=$rate"
done <<ROWS | xargs -L 1 -P 12 python3 "$(dirname "$0")/clause_accuracy.py" "$1" "$2"
tree-lstm-small 1500 1024 0.005 --weights
tree-lstm-small-star 1500 1024 0.005
tree-rnn-small 1500 1024 0.003 --weights
tree-rnn-small-star 1500 1024 0.003
tree-lstm-512x2 600 256 0.001
tree-lstm-256x2 600 512 0.002
tree-lstm-256x3 600 256 0.002
wavenet-640x3x7 3000 256 0.0003
wavenet-small 6000 1024 0.004 --weights
wavenet-small-star 6000 1024 0.004
cnn-small 6000 1024 0.004 --weights
cnn-small-star 6000 1024 0.004
wavenet-256x3x7 3000 512 0.0007
cnn-1024x3 3000 512 0.0007
wavenet-640x3x7-star 3000 256 0.0003
tree-rnn-256x2 600 512 0.001
wavenet-256x3x7-star 1500 256 0.0005
tree-rnn-512x1 600 512 0.0005
cnn-1024x3-star 2000 256 0.0005
wavenet-1024x3x7 600 256 0.0002
cnn-1024x3-e512 2000 256 0.0005
cnn-1024x3-e1024 2000 256 0.0005
ROWS
