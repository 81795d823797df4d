<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tensorscope-workspace">
    <comment>Tensorscope workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="tensorscope"/>
    <glob pattern="*.tensorscope"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>Safetensors file</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-pytorch">
    <comment>PyTorch tensors</comment>
    <glob pattern="*.pt"/>
    <glob pattern="*.pth"/>
  </mime-type>
  <mime-type type="application/x-numpy">
    <comment>NumPy arrays</comment>
    <glob pattern="*.npy"/>
    <glob pattern="*.npz"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <glob pattern="*.gguf"/>
  </mime-type>
</mime-info>
