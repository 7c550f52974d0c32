# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/toy_ruby"

# The definitions in share/ruby-build, run by the real ruby-build.
class RubyBuildTest < IntegrationTest
  include ToyRuby
  parallelize_me!

  def setup
    install_kit
    FileUtils.cp_r("#{ROOT}/share", path("kit"))
  end

  def definition = File.basename(Dir["#{ROOT}/share/ruby-build/#{series}.*"].fetch(0))
  def release = definition.delete_suffix("-yarv-prof")

  def ruby_build(files)
    serve(files) do |url|
      env = { "RUBY_BUILD_DEFINITIONS" => path("kit/share/ruby-build"), "RUBY_SOURCE_URL" => url,
              "RUBY_BUILD_SKIP_MIRROR" => "1", "RUBY_BUILD_HTTP_CLIENT" => "curl",
              "RUBY_BUILD_BUILD_PATH" => path("work"), "TMPDIR" => dir, "no_proxy" => "*" }
      run_command("ruby-build", "--keep", definition, path("installed"), env: env)
    end
  end

  # Makes the toy tarball pass for the release.
  def trust_the_tarball
    sha256 = Digest::SHA256.file(path("ruby-#{release}.tar.gz")).hexdigest
    write("kit/scripts/lib/releases.sh", read("kit/scripts/lib/releases.sh").gsub(/\h{64}/, sha256))
  end

  test_each_series "verifies, patches and installs a shared Ruby" do
    files = mirror_files(release)
    refute_predicate ruby_build(files).status, :success?

    trust_the_tarball
    assert_success ruby_build(files)
    assert_match(/\Ahook\n.*\nring\n\z/m, run_command!(path("installed/bin/ruby")))
    assert_includes read("work/ruby-#{release}/arguments").split, "--enable-shared"
  end

  def test_stops_when_a_patch_does_not_apply
    files = mirror_files(release)
    trust_the_tarball
    write("kit/patches/#{series}/0003-stale.patch", patch("gc.c", "mark", "hook"))
    result = ruby_build(files)
    assert_match(/0003-stale.patch does not apply/, result.out + result.err)
    refute_path_exists path("installed/bin/ruby")
  end
end
