# docs/training/nemo-gym.md says how to run this.
config_paths:
  - environment_servers/single_agent_turn_legacy/configs/single_agent_turn_legacy.yaml

gaugeblock:
  resources_servers:
    gaugeblock:
      entrypoint: app.py
      domain: coding
      description: CAD programs, built in a jail and measured by a Gaugeblock service
      options:
        on_unavailable: skip

gaugeblock_agent:
  responses_api_agents:
    simple_agent:
      entrypoint: app.py
      # A tool call is read as the answer. Run, a bad one would fail the rollout and so dodge its 0.
      execute_tools: false
      resources_server: {type: resources_servers, name: gaugeblock}
      model_server: {type: responses_api_models, name: policy_model}

gaugeblock_environment:
  _inherit_from: single_agent_turn_legacy
  environment_servers:
    single_agent_turn_legacy:
      resources_server: {type: resources_servers, name: gaugeblock}
      agent_server: {type: responses_api_agents, name: gaugeblock_agent}
