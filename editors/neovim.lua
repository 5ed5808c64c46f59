-- For init.lua.
local server = { name = "rumple", cmd = { "rumple", "lsp" } }
local client
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = { "*.sl", "*.slh" },
  callback = function()
    -- Neovim takes `.sl` for S-Lang.
    vim.bo.filetype = "sl"
    if vim.lsp.start then
      vim.lsp.start(server)
    else -- Neovim 0.7
      client = client or vim.lsp.start_client(server)
      vim.lsp.buf_attach_client(0, client)
    end
  end,
})
