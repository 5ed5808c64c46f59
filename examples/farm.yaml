# An Open Job Description job that shares a shot out among the machines of a render farm, a few frames to a task.
# On one machine: openjd run examples/farm.yaml -p Shot=examples/waves.toml -p Frames=1-24 -p Folder=frames
specificationVersion: jobtemplate-2023-09
extensions: [TASK_CHUNKING]
name: rumple frames
parameterDefinitions:
  - { name: Shot, type: PATH, objectType: FILE, dataFlow: IN }
  - { name: Frames, type: STRING, description: "Those of the shot to make, such as 1-24" }
  - { name: Folder, type: PATH, objectType: DIRECTORY, dataFlow: OUT }
  - { name: Name, type: STRING, default: "frame.####.png", description: "Of each file; #### is its frame" }
steps:
  - name: Render
    parameterSpace:
      taskParameterDefinitions:
        - name: Frames
          type: CHUNK[INT]
          range: "{{Param.Frames}}"
          chunks: { defaultTaskCount: 8, rangeConstraint: CONTIGUOUS }
    script:
      actions:
        onRun:
          command: sh
          # A chunk arrives as 9-16, and --part takes 9..16. The values are arguments, so none can become a command.
          args:
            - -c
            - rumple run "$1" --part "${2%-*}..${2#*-}" -o "$3"
            - sh
            - "{{Param.Shot}}"
            - "{{Task.Param.Frames}}"
            - "{{Param.Folder}}/{{Param.Name}}"
