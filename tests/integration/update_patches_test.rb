# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/toy_ruby"

class UpdatePatchesTest < IntegrationTest
  include ToyRuby
  parallelize_me!

  def setup
    install_kit
    FileUtils.mkdir_p(downloads = path("home/.cache/yarv-prof/downloads"))
    FileUtils.mv(toy_tarball("3.4.7"), downloads)
    File.rename(path("ruby-3.4.7"), path("edited"))
    assert_success script("patch-ruby", "edited")
  end

  def update(*args) = script("update-patches", "3.4", "edited", *args)
  def edit(file, from, to) = write("edited/#{file}", read("edited/#{file}").sub(from, to))
  def patch_text(name) = read("kit/patches/3.4/#{name}.patch")

  def assert_patches_give_the_edited_tree
    assert_success script("patch-ruby", toy_tree("3.4.7"))
    run_command!("diff", "-r", "--exclude=.yarv-prof", "ruby-3.4.7", "edited")
  end

  def test_an_edit_goes_to_the_patch_that_has_the_file
    assert_empty assert_success(update).err
    edit("vm.c", "line 20", "second hook")
    assert_equal "Wrote patches/3.4/0002-hook.patch\n", assert_success(update).err
    assert_match(/\AWhy vm.c changes.\n\n--- a/, patch_text("0002-hook"))
    assert_patches_give_the_edited_tree
  end

  def test_a_file_that_no_patch_has_needs_one_named
    edit("gc.c", "sweep", "timed sweep")
    assert_match(/no patch touches these changed files: gc.c/, update.err)
    assert_success update("0003-gc.patch")
    assert_includes patch_text("0003-gc"), "+timed sweep"
    assert_patches_give_the_edited_tree
  end

  def test_an_earlier_patch_keeps_its_part_of_a_shared_file
    write("kit/patches/3.4/0003-later.patch", patch("vm_opts.h", "switch", "later"))
    before = patch_text("0001-switch")
    edit("vm_opts.h", "switch", "latest")
    assert_success update
    assert_equal before, patch_text("0001-switch")
    assert_includes patch_text("0003-later"), "-switch\n+latest"
    assert_patches_give_the_edited_tree
  end
end
