# frozen_string_literal: true

require "digest"
require "socket"
require_relative "series"

# Lets a test run the build scripts in milliseconds: a source tree shaped like Ruby's, whose "ruby"
# prints the sources that it was made from, and a copy of the scripts with patches for it.
module ToyRuby
  VM_C = (1..20).map { |number| "line #{number}\n" }.join
  RELEASED = Time.utc(2020)
  NEW_FILE_PATCH = "Why.\n\n--- /dev/null\n+++ b/lib/new.rb\n@@ -0,0 +1 @@\n+new\n"

  CONFIGURE = <<~'SH'
    #!/bin/sh
    src=$(dirname "$0")
    printf '%s\n' "$@" > arguments
    cat > Makefile << END
    ruby: $src/vm.c \$(wildcard $src/yarv_prof/*/*/*.c)
    	{ echo '#!/bin/sh'; cat \$^ | sed 's/^/echo /'; } > ruby
    	chmod +x ruby
    install: ruby
    	install -D ruby ${1#--prefix=}/bin/ruby
    END
  SH

  def home = { "HOME" => path("home"), "XDG_CACHE_HOME" => nil, "XDG_STATE_HOME" => nil }

  # The script is one of the installed copy's, and may download only from `mirror`.
  def script(name, *args, mirror: "file://#{path('no-mirror')}", env: {}, **options)
    env = { **home, "SKIP_PACKAGES" => "1", "RUBY_SOURCE_URL" => mirror, "no_proxy" => "*", **env }
    run_command(path("kit/scripts/#{name}"), *args, env: env, **options)
  end

  def install_kit
    FileUtils.cp_r("#{IntegrationTest::ROOT}/scripts", FileUtils.mkdir_p(path("kit")).first)
    write("kit/src/recorder/ring/ring.c", "ring\n")
    write("kit/scripts/self-check", "#!/bin/sh\n! \"$1\" | grep broken\n")
    ALL_SERIES.each do |series|
      write("kit/patches/#{series}/0001-switch.patch", patch("vm_opts.h", "off", "switch"))
      write("kit/patches/#{series}/0002-hook.patch", hook_patch("hook"))
      write("kit/patches/#{series}/0005-new.patch", NEW_FILE_PATCH)
    end
  end

  def hook_patch(text) = patch("vm.c", "line 1", text, context: ["line 2", "line 3", "line 4"])

  def patch(file, from, to, context: [])
    range = context.empty? ? "1" : "1,#{context.size + 1}"
    ["Why #{file} changes.", "", "--- a/#{file}", "+++ b/#{file}", "@@ -#{range} +#{range} @@",
     "-#{from}", "+#{to}", *context.map { " #{_1}" }, ""].join("\n")
  end

  # Returns the tree's path.
  def toy_tree(release, files = {})
    major, minor, teeny = release.split(".")
    { "include/ruby/version.h" => "#define RUBY_API_VERSION_MAJOR #{major}\n" \
                                  "#define RUBY_API_VERSION_MINOR #{minor}\n",
      "version.h" => "#define RUBY_VERSION_TEENY #{teeny}\n", "configure" => CONFIGURE,
      "vm_opts.h" => "off\n", "vm.c" => VM_C, "gc.c" => "sweep\n", **files }.each do |name, text|
      File.utime(RELEASED, RELEASED, write("ruby-#{release}/#{name}", text))
    end
    File.chmod(0o755, path("ruby-#{release}/configure"))
    path("ruby-#{release}")
  end

  # Returns the tarball's path.
  def toy_tarball(release, files = {})
    toy_tree(release, files)
    run_command!("tar", "czf", "ruby-#{release}.tar.gz", "ruby-#{release}")
    path("ruby-#{release}.tar.gz")
  end

  # The files of a mirror that has one release.
  def mirror_files(release)
    tarball = File.binread(toy_tarball(release))
    name = "/#{release[/\d+\.\d+/]}/ruby-#{release}.tar.gz"
    index = "name\turl\tsha1\tsha256\tsha512\n" \
            "ruby-#{release}\t#{name.sub('.gz', '.xz')}\t-\t#{'0' * 64}\t-\n" \
            "ruby-#{release}\t#{name}\t-\t#{Digest::SHA256.hexdigest(tarball)}\t-\n"
    { name => tarball, "/index.txt" => index }
  end

  # Makes the toy tarball pass for the release.
  def trust_the_tarball(release)
    sha256 = Digest::SHA256.file(path("ruby-#{release}.tar.gz")).hexdigest
    write("kit/scripts/lib/releases.sh", read("kit/scripts/lib/releases.sh").gsub(/\h{64}/, sha256))
  end

  # Serves files on loopback while the block runs, and gives it the address.
  def serve(files)
    TCPServer.open("127.0.0.1", 0) do |server|
      thread = Thread.new { loop { respond(server.accept, files) } }
      yield "http://127.0.0.1:#{server.addr[1]}"
    ensure
      thread&.kill&.join
    end
  end

  def respond(client, files)
    body = files[client.gets("\r\n\r\n").split[1]]
    client.write("HTTP/1.1 #{body ? '200 OK' : '404 Not Found'}\r\n",
                 "Content-Length: #{body.to_s.bytesize}\r\nConnection: close\r\n\r\n", body)
    client.close
  end
end
