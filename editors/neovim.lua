-- For init.lua.
vim.filetype.add({ extension = { sl = "sl", slh = "sl" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "sl",
  callback = function()
    vim.lsp.start({ name = "rumple", cmd = { "rumple", "lsp" } })
  end,
})
