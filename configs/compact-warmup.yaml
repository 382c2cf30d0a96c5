# gaugeblock tasks demonstrations --layout prompt-completion -o outputs/demonstrations.jsonl
# trl sft --config configs/compact-warmup.yaml
model_name_or_path: Qwen/Qwen2.5-1.5B-Instruct
datasets:
  - path: json
    data_files: outputs/demonstrations.jsonl
output_dir: outputs/compact-warmup
num_train_epochs: 5
learning_rate: 5.0e-5
per_device_train_batch_size: 16
max_length: 1024
logging_steps: 10
save_strategy: "no"
report_to: none
push_to_hub: false
