#!/bin/sh
# The rows of Table 1, JOBS at a time: clause_accuracy.sh small|paper ARRAYS OUT JOBS
# A row that OUT already has is not trained again. The paper's presets need a GPU.
set -eu
size=$1 arrays=$2 out=$3 jobs=$4
export XLA_PYTHON_CLIENT_PREALLOCATE=false
export XLA_FLAGS="--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"

# preset, steps, batch, learning rate
small='wavenet-medium 10000 512 0.003
cnn-small 9000 512 0.005
wavenet-small 9000 512 0.005
tree-rnn-small 4000 512 0.003
tree-lstm-small 4000 512 0.005
cnn-small-star 9000 512 0.005
wavenet-small-star 9000 512 0.005
tree-rnn-small-star 4000 512 0.003
tree-lstm-small-star 4000 512 0.005'
paper='tree-lstm-512x2 600 256 0.001
tree-lstm-256x2 600 512 0.002
tree-lstm-256x3 600 256 0.002
wavenet-640x3x7 3000 256 0.0003
wavenet-256x3x7 3000 512 0.0007
cnn-1024x3 3000 512 0.0007
wavenet-640x3x7-star 3000 256 0.0003
tree-rnn-256x2 600 512 0.001
wavenet-256x3x7-star 1500 256 0.0005
tree-rnn-512x1 600 512 0.0005
cnn-1024x3-star 2000 256 0.0005
wavenet-1024x3x7 600 256 0.0002
cnn-1024x3-e512 2000 256 0.0005
cnn-1024x3-e1024 2000 256 0.0005'
case $size in
    small) rows=$small ;;
    paper) rows=$paper ;;
    *) echo "the size must be small or paper" >&2 && exit 2 ;;
esac

echo "$rows" | while read -r preset steps batch rate; do
    [ -e "$out/$preset.json" ] || echo "$preset --set train.steps=$steps" \
        "--set train.batch_size=$batch --set train.learning_rate=$rate"
done | xargs -r -L 1 -P "$jobs" python3 "$(dirname "$0")/clause_accuracy.py" "$arrays" "$out"
